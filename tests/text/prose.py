"""A model-written paragraph about bees in each of several languages."""

PROSE = {
    "en": "Bees live in large colonies and collect nectar from flowers all through the summer. "
    "When the weather turns cold, they stay in the hive and keep each other warm.",
    "de": "Bienen leben in großen Völkern und sammeln den ganzen Sommer über Nektar. Wenn es "
    "kalt wird, bleiben sie im Stock und halten sich gegenseitig warm.",
    "nl": "Bijen leven in grote volken en verzamelen de hele zomer nectar uit bloemen. Als het "
    "koud wordt, blijven ze in de kast en houden ze elkaar warm.",
    "fr": "Les abeilles vivent en grandes colonies et récoltent le nectar pendant tout l'été. "
    "Quand il fait froid, elles restent dans la ruche et se tiennent chaud.",
    "es": "Las abejas viven en grandes colonias y recogen néctar durante todo el verano. Cuando "
    "hace frío, se quedan en la colmena y se dan calor unas a otras.",
    "pt": "As abelhas vivem em grandes colónias e recolhem néctar durante todo o verão. Quando "
    "faz frio, não saem da colmeia e aquecem-se umas às outras.",
    "ca": "Les abelles viuen en grans colònies i recullen nèctar durant tot l'estiu. Quan fa "
    "fred, es queden dins del rusc i s'escalfen les unes amb les altres.",
    "it": "Le api vivono in grandi colonie e raccolgono il nettare per tutta l'estate. Quando "
    "fa freddo, restano nell'alveare e si scaldano a vicenda.",
    "ro": "Albinele trăiesc în colonii mari și adună nectar pe tot parcursul verii. Când se "
    "face frig, ele rămân în stup și se încălzesc una pe alta.",
    "da": "Bier lever i store familier og samler nektar hele sommeren. Når det bliver koldt, "
    "flyver de ikke ud, men holder hinanden varme, og efter vinteren er der ikke meget af "
    "honningen tilbage.",
    "nb": "Bier lever i store samfunn og samler nektar hele sommeren. Når det blir kaldt, flyr "
    "de ikke ut, men holder hverandre varme, og etter vinteren er det ikke mye av honningen igjen.",
    "sv": "Bin lever i stora samhällen och samlar nektar hela sommaren. När det blir kallt "
    "stannar de i kupan och håller varandra varma.",
    "fi": "Mehiläiset elävät suurissa yhdyskunnissa ja keräävät mettä koko kesän. Kun sää on "
    "kylmä, ne pysyvät pesässä ja pitävät toisensa lämpiminä.",
    "pl": "Pszczoły żyją w dużych rodzinach i przez całe lato zbierają nektar. Kiedy robi się "
    "zimno, zostają w ulu i ogrzewają się nawzajem.",
    "cs": "Včely žijí ve velkých společenstvech a celé léto sbírají nektar. Když je venku zima, "
    "jsou v úlu, protože se tam mohou navzájem zahřívat.",
    "sk": "Včely žijú vo veľkých spoločenstvách a celé leto zbierajú nektár. Keď je vonku zima, "
    "sú v úli, pretože sa tam môžu navzájom zohrievať.",
    "hu": "A méhek nagy családokban élnek, és egész nyáron nektárt gyűjtenek. Amikor hideg van, "
    "a kaptárban maradnak, hogy egymást melegen tartsák.",
    "tr": "Arılar büyük koloniler halinde yaşar ve bütün yaz çiçeklerden nektar toplar. Hava "
    "soğuk olduğu zaman kovanda kalır ve birbirlerini sıcak tutmak için bir araya gelirler.",
    "el": "Οι μέλισσες ζουν σε μεγάλες αποικίες και μαζεύουν νέκταρ όλο το καλοκαίρι. Όταν "
    "κάνει κρύο, μένουν στην κυψέλη και ζεσταίνουν η μία την άλλη.",
    "ru": "Пчёлы живут большими семьями и всё лето собирают нектар. Когда становится холодно, "
    "они остаются в улье, чтобы согревать друг друга.",
    "uk": "Бджоли живуть великими родинами і все літо збирають нектар. Коли стає холодно, вони "
    "залишаються у вулику, щоб зігрівати одна одну.",
    "bg": "Пчелите живеят в големи семейства и през цялото лято събират нектар. Когато стане "
    "студено, те остават в кошера, за да се топлят една друга.",
    "sh": "Пчеле живе у великим друштвима и током целог лета скупљају нектар. Када је напољу "
    "хладно, оне остају у кошници, јер тамо могу да греју једна другу.",
    "ar": "يعيش النحل في مستعمرات كبيرة ويجمع الرحيق من الأزهار طوال الصيف. "
    "وعندما يصبح الجو باردا يبقى في الخلية حتى الربيع.",
    "fa": "زنبورها در گروه‌های بزرگ زندگی می‌کنند و تمام تابستان از گل‌ها شهد جمع می‌کنند. "
    "وقتی هوا سرد است در کندو می‌مانند و یکدیگر را گرم نگه می‌دارند.",
    "he": "הדבורים חיות במושבות גדולות ואוספות צוף במשך כל הקיץ. "
    "כאשר קר בחוץ הן נשארות בתוך הכוורת ומחממות זו את זו.",
    "hi": "मधुमक्खियाँ बड़े समूहों में रहती हैं और पूरी गर्मी फूलों से रस इकट्ठा करती हैं। "
    "जब ठंड होती है तो वे छत्ते में ही रहती हैं।",
    "ta": "தேனீக்கள் பெரிய கூட்டமாக வாழ்கின்றன. அவை கோடை காலம் முழுவதும் பூக்களில் இருந்து "
    "தேன் சேகரிக்கின்றன. குளிர் அதிகமாக இருக்கும் போது அவை வெளியே வருவதில்லை.",
    "ko": "꿀벌은 큰 무리를 이루어 살면서 여름 내내 꽃에서 꿀을 모읍니다. 날씨가 추워지면 "
    "벌집 안에 머물면서 서로를 따뜻하게 해 줍니다.",
    "vi": "Ong sống thành đàn lớn và đi lấy mật hoa trong suốt mùa hè. Khi trời lạnh, chúng ở "
    "lại trong tổ và giữ ấm cho nhau.",
}

SPACELESS = {
    "zh": "蜜蜂生活在很大的群体中，整个夏天都在采集花蜜。天气变冷时，它们留在蜂巢里互相取暖。",
    "ja": "ミツバチは大きな群れで暮らし、夏の間ずっと花の蜜を集めます。寒くなると巣に残ります。",
    "th": "ผึ้งอาศัยอยู่รวมกันเป็นฝูงใหญ่และเก็บน้ำหวานจากดอกไม้ตลอดฤดูร้อน",
}
