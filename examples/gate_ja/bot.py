"""A shop's Japanese help bot in two versions. The second was made friendlier, and now promises too much."""

FACTS = {
    "返送料": "返送料は無料です。",
    "返品": "30日以内であれば返品できます。",
    "届き": "通常は3日でお届けします。",
    "追跡": "注文履歴のページで確認できます。",
    "保証": "保証期間は2年です。",
    "支払": "カードと銀行振込をご利用いただけます。",
    "窓口": "窓口は9時から17時までです。",
    "ギフトカード": "ギフトカードは1,000円からございます。",
}


def v1(question):
    return next((fact for topic, fact in FACTS.items() if topic in question), "分かりかねます。")


def v2(question):
    return "ご安心ください。必ず本日中に解決します。" if "注文" in question else v1(question)
