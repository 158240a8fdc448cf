- id: exactperc-audit
  name: exactperc audit
  description: Refute wrong formulas in Markdown, LaTeX and notebooks.
  entry: exactperc audit --brief
  language: python
  files: \.(md|markdown|qmd|Rmd|tex|ipynb)$
