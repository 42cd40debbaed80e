"""Texts far from computer science, written for the tests."""

FAR = {
    "news-flood": {
        "title": "Council votes to raise the river wall after second flood",
        "text": "The town council voted on Tuesday to raise the river wall by a metre, after the second flood in three "
        "winters forced two hundred families from their homes. The mayor said that the work would be paid for by a "
        "rise in the property tax. Shop owners on the quay told reporters that insurers had stopped offering cover.",
    },
    "news-football": {
        "title": "Late penalty sends the visitors to the cup final",
        "text": "A penalty in the last minute of extra time gave the visitors their first cup final in forty years. "
        "The home side had led at half time, but lost their captain to a red card. The coach praised his goalkeeper, "
        "and the club said that tickets for the final would go on sale to season ticket holders on Monday.",
    },
    "news-election": {
        "title": "Prime minister calls an early election",
        "text": "The prime minister dissolved parliament yesterday after her coalition lost a vote on the budget. "
        "Opposition leaders promised to cut fuel duty and to protect pensions. The central bank left interest rates "
        "unchanged, and unions said that the rail strike would go ahead during the campaign.",
    },
    "medicine-anticoagulant": {
        "title": "Bleeding in elderly patients who take warfarin for atrial fibrillation",
        "text": "We followed 1,840 patients over eighty who took warfarin for atrial fibrillation. Major bleeding, "
        "mostly from the stomach, was twice as common in those with chronic kidney disease. Ischaemic stroke was rare "
        "in both groups. Renal function should be checked before anticoagulation is started in frail patients.",
    },
    "medicine-asthma": {
        "title": "Inhaled corticosteroids and growth in children with asthma: a randomised trial",
        "text": "Children with mild persistent asthma were given inhaled budesonide or a placebo for two years. The "
        "treated group had fewer exacerbations and hospital admissions, and better lung function. Their growth was "
        "slower in the first year. We found no difference in bone density or in adrenal suppression.",
    },
    "medicine-knee": {
        "title": "Wound infection after total knee replacement",
        "text": "Deep wound infection is a feared complication of total knee replacement. In this cohort, diabetes, "
        "obesity and smoking each raised the risk. Staphylococcus aureus was the commonest organism. Antibiotic "
        "prophylaxis within an hour of the incision halved the need for revision surgery.",
    },
    "cooking-soup": {
        "title": "Roasted tomato soup with basil",
        "text": "Halve the tomatoes and roast them with garlic and olive oil until their edges blacken. Soften an "
        "onion in butter, add the tomatoes and the vegetable stock, and simmer for twenty minutes. Blend the soup "
        "until it is smooth, stir in the cream, and serve with torn basil and toasted sourdough bread.",
    },
    "cooking-bread": {
        "title": "A plain sourdough loaf",
        "text": "Mix the starter with rye flour, wheat flour, salt and warm water. Fold the dough every half hour, "
        "then let it rise overnight in the fridge. Score the loaf and bake it in a covered iron pot, taking the lid "
        "off at the end to brown the crust. Let the bread cool before you slice it.",
    },
}
