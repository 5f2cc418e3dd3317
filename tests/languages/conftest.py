import pytest


@pytest.fixture
def prose():
    """A sentence in each of several languages."""
    return {
        "en": "The ferry leaves the harbour at seven, and it comes back with the post before noon.",
        "de": "Die Fähre verlässt den Hafen um sieben Uhr und kommt vor dem Mittag mit der Post zurück.",
        "es": "El barco sale del puerto a las siete y vuelve con el correo antes del mediodía.",
        "fr": "Le bateau quitte le port à sept heures et revient avec le courrier avant midi.",
        "nl": "De veerboot vertrekt om zeven uur uit de haven en komt voor de middag terug met de post.",
        "ru": "Паром выходит из гавани в семь часов и возвращается с почтой ещё до полудня.",
        "sw": "Kivuko kinaondoka bandarini saa moja asubuhi na kurudi na barua kabla ya mchana.",
        "ja": "フェリーは七時に港を出て、昼前に郵便を積んで戻ってきます。",
        "zh": "渡船早上七点离开港口，中午以前带着邮件回来。",
        "th": "เรือข้ามฟากออกจากท่าเรือตอนเจ็ดโมงเช้าและกลับมาพร้อมจดหมายก่อนเที่ยง",
    }
