no_glyph: "{characters} を含むフォントがないため、PDF と PNG のグラフでは � と表示します。SVG のグラフには元の文字が残ります。"
nothing_to_export: "この実行には該当する表やグラフがないため、export={kind} では何も書き出していません。"
latex_needs_unicode: "tables.tex には pdfLaTeX で扱えない可能性のある文字（{characters}）があります。これらを含むフォントを指定し、LuaLaTeX でコンパイルしてください。"
