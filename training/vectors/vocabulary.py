"""The words of the table, from general word lists: wordfreq, and Kiwi's dictionary of Korean morphemes."""

import re
import subprocess
from dataclasses import dataclass

from kiwipiepy import Kiwi
from opencc import OpenCC
from wordfreq import get_frequency_dict

ENGLISH_WORDS = 60_000
KIWI_MORPHEMES = 70_000
UNSPACED_WORDS = 16_000
#: wordfreq lists no Korean word that is rarer than one in a million.
UNLISTED = 5e-7

LATIN_LANGUAGES = "ca cs da de es fi fil fr hu id it lt nb nl pl pt ro sh sv tr vi".split()
HANGUL = re.compile("[가-힣]+")
UNSPACED = re.compile("[\u3041-\u30fa\u30fc\u3400-\u9fff]+")
NOUNS = {"NNG", "NNP", "XR", "MAG"}
VERBS = {"VV", "VA"}
#: Endings that merge with the last syllable of a verb's stem: 죽이, 죽였, 죽여, 죽인, 죽일, 죽임.
MERGING = [("었", "EP"), ("어", "EC"), ("ᆫ", "ETM"), ("ᆯ", "ETM"), ("ᆷ", "ETN"), ("ᆸ니다", "EF"), ("는", "ETM")]


@dataclass
class Word:
    #: What is looked up at run time.
    keys: list[str]
    #: What the encoder reads. Their vectors are averaged. A particle or an ending has none.
    texts: list[str]
    frequency: float


def stems(forms):
    """By the stemmer that is used at run time."""
    script = "for (const word of fs.readFileSync(0, 'utf8').split(' ')) console.log(require('porter2').stem(word))"
    return subprocess.check_output(["node", "-e", script], input=" ".join(forms), text=True).split()


def english():
    """One word for each stem, which the encoder reads in its two commonest forms."""
    frequencies = get_frequency_dict("en")
    forms = [form for form in frequencies if re.fullmatch("[a-z]{2,}", form)][:ENGLISH_WORDS]
    words = {}
    for form, stem in zip(forms, stems(forms)):
        word = words.setdefault(stem, Word([stem], [], 0))
        if len(word.texts) < 2 and frequencies[form] > word.frequency / 4:
            word.texts.append(form)
        word.frequency += frequencies[form]
    return list(words.values())


def is_borrowed(form):
    """Whether a word of the English list is really another language's. The encoder puts "mua" (Vietnamese) at "buy"."""
    elsewhere = max(get_frequency_dict(language, "small").get(form, 0) for language in LATIN_LANGUAGES)
    return elsewhere > 30 * get_frequency_dict("en")[form]


def _verb(kiwi, morpheme):
    stem = (morpheme.form, morpheme.tag)
    forms = [kiwi.join([stem, ending]).removesuffix("니다") for ending in MERGING]
    texts = [kiwi.join([stem, ("었", "EP"), ("다", "EF")]), kiwi.join([stem, ("는" if morpheme.tag[:2] == "VV" else "ᆫ", "ETM")])]
    return [morpheme.form, *forms], texts


def korean():
    """Kiwi's morphemes, which it numbers by frequency, then what else wordfreq lists. A verb has a key for each form."""
    kiwi = Kiwi(num_workers=1, load_default_dict=False, load_multi_dict=False, load_typo_dict=False)
    frequencies = get_frequency_dict("ko")
    words, taken = [], set()

    def add(keys, texts):
        free = [key for key in dict.fromkeys(keys) if HANGUL.fullmatch(key) and key not in taken]
        taken.update(free)
        if free:
            words.append(Word(free, texts, max(UNLISTED, sum(frequencies.get(key, 0) for key in free))))

    morphemes = [kiwi.morpheme(number) for number in range(100, KIWI_MORPHEMES)]
    nouns = {each.form for each in morphemes[:8000] if each.tag in NOUNS}
    for each in morphemes:
        if not HANGUL.fullmatch(each.form):
            continue
        if each.tag in NOUNS:
            add([each.form], [each.form])
        elif each.tag[:2] in VERBS:
            keys, texts = _verb(kiwi, each)
            if len(each.form) == 1:
                keys += [each.form + ending for ending in ("다", "고", "지", "게", "기", "습", "으")]
            add([key for key in keys if key not in nouns], texts)
        elif each.tag[0] in "JE" and each.form not in nouns and each.form in frequencies:
            add([each.form], [])
    for form in frequencies:
        if HANGUL.fullmatch(form) and form not in taken:
            tags = [token.tag for token in kiwi.tokenize(form)]
            if all(tag[0] == "N" or tag in ("XPN", "XSN", "MM") for tag in tags):
                add([form], [form])
    return words


def unspaced():
    """The commonest words of Japanese and of Chinese. A Chinese word has a key for its traditional form too."""
    frequencies = {}
    for language in ("ja", "zh"):
        listed = [item for item in get_frequency_dict(language).items() if UNSPACED.fullmatch(item[0])]
        for form, frequency in listed[:UNSPACED_WORDS]:
            frequencies[form] = max(frequency, frequencies.get(form, 0))
    words = [Word([form], [form], frequencies[form]) for form in sorted(frequencies, key=frequencies.get, reverse=True)]
    taken, to_traditional = set(frequencies), OpenCC("s2tw").convert
    for word in words:
        traditional = to_traditional(word.keys[0])
        if traditional not in taken:
            taken.add(traditional)
            word.keys.append(traditional)
    return words
