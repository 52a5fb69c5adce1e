"""One function for each command: settings in, result out."""
