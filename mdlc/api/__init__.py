"""What the commands do, as functions. `import mdlc` offers them all."""
