"""The papers' simulated annealing and genetic algorithm, with their mutations and scoring."""
