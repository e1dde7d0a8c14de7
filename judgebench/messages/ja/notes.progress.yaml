time_left: "{state}、残り約 {left}"
downloading_weights: "{model} をダウンロード中（MB）"
loading: "{model} を読み込み中"
writing: "回答 {count} 件を同時に生成中（トークン）"
