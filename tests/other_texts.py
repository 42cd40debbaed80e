"""Short texts in other languages, written for the tests, each with a phrase that it is plainly about."""

TEXTS = {
    "fr": (
        "Nous présentons une base de données pour la fouille d’opinion. L'analyse des avis repose sur un lexique, et "
        "les bases de données existantes ne couvrent pas le français. La fouille d'opinion gagne ainsi en précision.",
        "base de données",
    ),
    "de": (
        "Das Klimaschutzgesetz verpflichtet die Länder zum Ausbau erneuerbarer Energien. Kritiker des "
        "Klimaschutzgesetzes warnen vor hohen Strompreisen, obwohl erneuerbare Energien immer billiger werden.",
        "Klimaschutzgesetz",
    ),
    "es": (
        "El cambio climático reduce las aguas subterráneas en las regiones áridas. Medimos el agua subterránea de "
        "cuarenta pozos y mostramos que el cambio climático agrava la sequía en la región.",
        "cambio climático",
    ),
    "pt": (
        "A vacinação contra a febre amarela começou em São Paulo. Os casos de febre amarela aumentaram depois das "
        "chuvas, e as vacinações em São Paulo não chegam às zonas rurais.",
        "febre amarela",
    ),
    "it": (
        "Le polveri sottili peggiorano la qualità dell'aria nelle città. Abbiamo misurato le polveri sottili per un "
        "anno e mostriamo che l'inquinamento del traffico incide sulla qualità dell'aria.",
        "polveri sottili",
    ),
    "ru": (
        "Мы обучаем нейронную сеть для машинного перевода. Нейронная сеть улучшает машинный перевод редких слов, а "
        "размер нейронной сети почти не влияет на скорость.",
        "машинный перевод",
    ),
    "zh": (
        "本文提出一种基于卷积神经网络的图像分类方法。卷积神经网络从X射线图像中提取特征，图像分类的准确率达到95%。",
        "卷积神经网络",
    ),
    "ja": (
        "本研究では、ニューラルネットワークを用いた機械翻訳の手法を提案する。機械翻訳の精度は、"
        "ニューラルネットワークの規模によって大きく変わる。",
        "機械翻訳",
    ),
    "ar": (
        "يستخدم الذكاء الاصطناعي في تشخيص الأمراض منذ عام 2015. وتبين هذه الدراسة أن الأطباء يثقون بالذكاء الاصطناعي "
        "عندما يفسر نتائجه، وأن تشخيص الأمراض يصبح أسرع.",
        "الذكاء الاصطناعي",
    ),
    "th": (
        "ปัญญาประดิษฐ์ช่วยแพทย์ในการวินิจฉัยโรคมะเร็ง งานวิจัยนี้แสดงว่าปัญญาประดิษฐ์สามารถตรวจพบโรคมะเร็งได้เร็วขึ้น",
        "ปัญญาประดิษฐ์",
    ),
    # These have no file of their own.
    "pl": (
        "Sztuczna inteligencja pomaga lekarzom w diagnostyce nowotworów. W artykule pokazujemy, że sztuczna "
        "inteligencja skraca czas badania, a diagnostyka nowotworów jest dzięki temu tańsza.",
        "Sztuczna inteligencja",
    ),
    "hi": (
        "जलवायु परिवर्तन से भारत में खेती पर असर पड़ रहा है। इस अध्ययन में हम दिखाते हैं कि जलवायु परिवर्तन के कारण गेहूं की उपज घट रही है।",
        "जलवायु परिवर्तन",
    ),
    "sw": (
        "Mabadiliko ya tabianchi yanaathiri kilimo cha mahindi nchini Tanzania. Utafiti huu unaonyesha kwamba wakulima "
        "wa mahindi wanapata mavuno machache kwa sababu ya ukame.",
        "mahindi",
    ),
}
