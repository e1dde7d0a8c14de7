time_left: "{state}、残り約 {left}"
downloading_weights: "{model} をダウンロード中（MB）"
loading: "{model} を読み込み中"
writing: "トークン"
