no_glyph: "No font here has {characters}, so PDF and PNG charts show � instead. The SVG charts keep the text."
nothing_to_export: "export={kind} wrote nothing, as this run has no table or chart for it."
latex_needs_unicode: "tables.tex holds characters that pdfLaTeX may refuse ({characters}). Compile it with LuaLaTeX and a font that has them."
