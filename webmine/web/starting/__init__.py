"""Work that is started from the app: its forms, trials, uploads and processes."""
