"""Text files, delimited files and the Unicode of transcriptions."""
