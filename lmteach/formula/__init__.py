"""R's formula language: text → terms → evaluated variables → coded columns."""
