"""Problems, claims and proofs as a document, and that document as HTML and as LaTeX."""
