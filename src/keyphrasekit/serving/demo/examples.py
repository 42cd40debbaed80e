"""Texts written for the demo. Their people, places and figures are made up."""

ABSTRACT = [
    "Graph Neural Networks for Traffic Forecasting",
    "Road sensors report speed and flow every few minutes, but forecasting congestion remains hard because roads "
    "influence each other. We model the road map with a graph neural network and add an attention mechanism that "
    "learns which sensors matter. On two city data sets, traffic forecasting improves by 12% over recurrent "
    "baselines, and training time is halved.",
]
NEWS = [
    "Harbour town votes for a sea wall after winter floods",
    "The town council voted on Tuesday to build a sea wall along the old harbour, after three winter floods closed "
    "the fish market and the ferry terminal. Engineers say that the wall will take two years to build. Shop owners "
    "welcomed the vote, while a conservation group warned that the work could damage the salt marsh, where wading "
    "birds nest. The cost will be shared with the national flood agency.",
]
QUESTION = [
    "Why does my sourdough bread come out dense?",
    "I feed my sourdough starter every morning and it doubles in six hours, but the loaves are still heavy. I use "
    "whole wheat flour, knead for ten minutes and leave the dough in the fridge overnight. Is the problem the "
    "fermentation time, the flour, or my oven temperature?",
]
LIBRARY = [
    "Automatic Subject Indexing for Small Digital Libraries",
    "Cataloguers cannot keep up with the reports that reach an institutional repository. We compare rule-based "
    "systems with a fine-tuned language model that suggests headings from a controlled vocabulary. In a user study, "
    "librarians accepted most suggestions, and the time spent on metadata creation fell by a third. Rare headings "
    "remain hard, and search logs show that readers notice the gaps.",
]
SPANISH = [
    "Calidad del agua en los pozos de una cuenca agrícola",
    "El uso de fertilizantes amenaza la calidad del agua en muchas zonas rurales. Medimos los nitratos de cuarenta "
    "pozos durante dos años y reunimos los resultados en una base de datos. Los nitratos superan el límite legal en un "
    "tercio de los pozos, sobre todo tras el riego. Las aguas subterráneas mejoran donde hay cultivos de cobertura.",
]
CHINESE = [
    "基于图神经网络的交通流预测",
    "道路之间相互影响，使交通流预测十分困难。本文用图神经网络对路网建模，并引入注意力机制选择重要的传感器。"
    "在两个城市的数据集上，该方法的预测误差低于循环神经网络。",
]
DOCUMENTS = {
    "A paper": ABSTRACT,
    "A news story": NEWS,
    "A question": QUESTION,
    "A library study": LIBRARY,
    "In Spanish": SPANISH,
    "In Chinese": CHINESE,
}
PREDICTIONS = "graph neural network\ntraffic forecasting\nroad sensors\ndeep learning\ntraining time"
GOLD = "Graph Neural Networks\ntraffic forecasting\nattention mechanism\ndeep learning\ntime series"
