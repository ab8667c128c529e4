"""Between topics and what people read: their words, their documents, and seed words."""
