"""Writes data/word-vectors.bin. From the project's root, after `npm ci`:

    apt-get install libhangul-data
    pip install -r training/vectors/requirements.txt
    python training/vectors/distil.py

Each word is encoded alone, less the mean of its language. Its vector in the table is sparse: the English words that
are nearest to it, and those that a dictionary gives for it. src/evidence/translation/word-table.ts reads the file.
"""

import struct
from pathlib import Path

import numpy as np
import torch

import vocabulary
from dictionaries import korean_glosses, unspaced_glosses
from encoder import encode

ROOT = Path(__file__).resolve().parents[2]
WIDTH = 16
#: A short vector is filled up with "the", at a strength of 0.
NO_LINK = 0
#: An English word that is near to very many words says little. Its mean cosine to this many is held against it (CSLS).
HUB_NEIGHBOURS = 10
HUB_PENALTY = 0.3
#: What is taken off the cosine for each bit of rarity, so that "kill" comes before "slay".
RARITY_PENALTY = 0.008
#: Scores at or below the first give a strength of 0, and those at or above the second a strength of 1.
SCORES = (0.25, 0.85)
#: From this strength on, the encoder knows the word, by whether it is common.
SURE = {False: 0.9, True: 0.65}
COMMON_FREQUENCY = 2e-4
#: The share of its strength that a guess of the encoder keeps.
GUESSED = 0.75
#: The share that a gloss keeps if the encoder has no such link, by whether it knows the word. It may be a homonym's.
GLOSS_ALONE = {False: 0.9, True: 0.55}
#: What is added where both give the same word.
AGREED = 0.1
BLOCK = 512


def bits(words):
    return -np.log2([word.frequency for word in words])


def vectors_of(words, language):
    """Unit vectors, less the mean of the language. A particle's is zero."""
    cache = ROOT / ".cache" / "vectors" / f"{language}.pickle"
    cache.parent.mkdir(parents=True, exist_ok=True)
    encoded = encode([text for word in words for text in word.texts], cache)
    vectors = np.zeros((len(words), len(next(iter(encoded.values())))), np.float32)
    has_text = np.array([bool(word.texts) for word in words])
    vectors[has_text] = [np.mean([encoded[text] for text in word.texts], 0) for word in words if word.texts]
    vectors[has_text] -= vectors[has_text].mean(0)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def nearest(vectors, targets, count, penalty=0.0):
    """For each vector, the indexes and scores of the best targets, the best first."""
    vectors, targets, penalty = (torch.tensor(each).bfloat16() for each in (vectors, targets, penalty))
    best = [torch.addmm(-penalty, block, targets.T).float().topk(count) for block in vectors.split(BLOCK)]
    return torch.cat([each.indices for each in best]).numpy(), torch.cat([each.values for each in best]).numpy()


def links_of(vectors, english, rarity):
    hubness = nearest(english, vectors[:10_000], HUB_NEIGHBOURS)[1].mean(1)
    penalty = HUB_PENALTY * (hubness - np.median(hubness)) + RARITY_PENALTY * np.maximum(0, rarity - 14)
    links, scores = nearest(vectors, english, WIDTH, penalty.astype(np.float32))
    return links, np.clip((scores - SCORES[0]) / (SCORES[1] - SCORES[0]), 0, 1)


def merged(links, strengths, glossed, borrowed, is_common):
    """One word's links, from the encoder's and a dictionary's. Where they agree on nothing, the encoder was guessing."""
    own = {link: strength for link, strength in zip(links, strengths) if link not in borrowed}
    is_sure = strengths[0] >= SURE[is_common]
    trust = GUESSED if glossed and not is_sure and not glossed.keys() & own.keys() else 1
    both = {link: trust * strength for link, strength in own.items()}
    for link, strength in glossed.items():
        both[link] = min(1, max(strength, own[link]) + AGREED) if link in own else GLOSS_ALONE[is_sure] * strength
    return sorted(both.items(), key=lambda item: -item[1])


def glosses_by_spelling(languages):
    """For each spelling, the rows of the English words that the dictionaries give, with their strengths."""
    spellings = {word.keys[0] for word in languages["ko"] + languages["ja-zh"]}
    unspaced = unspaced_glosses()
    glosses = {form: each for form, each in unspaced.items() if form in spellings} | korean_glosses(spellings, unspaced)
    forms = sorted({form for each in glosses.values() for form in each})
    row_of_stem = {word.keys[0]: row for row, word in enumerate(languages["en"])}
    rows = {form: row_of_stem[stem] for form, stem in zip(forms, vocabulary.stems(forms)) if stem in row_of_stem}
    # Sorted, so that of two forms of one stem the stronger is kept.
    return {
        spelling: {rows[form]: each[form] for form in sorted(each, key=each.get) if form in rows and each[form] > 0}
        for spelling, each in glosses.items()
    }


def main():
    languages = {"en": vocabulary.english(), "ko": vocabulary.korean(), "ja-zh": vocabulary.unspaced()}
    vectors = {language: vectors_of(words, language) for language, words in languages.items()}
    rarity = bits(languages["en"])
    links, strengths = map(np.vstack, zip(*(links_of(each, vectors["en"], rarity) for each in vectors.values())))
    words = [word for each in languages.values() for word in each]
    borrowed = {row for row, word in enumerate(languages["en"]) if vocabulary.is_borrowed(word.texts[0])}
    glosses = glosses_by_spelling(languages)
    for row, word in enumerate(words):
        # A Korean verb's stem may be spelled like a Sino-Korean noun.
        is_verb = len(word.texts) > 1
        glossed = {} if is_verb else glosses.get(word.keys[0], {})
        best = merged(links[row].tolist(), strengths[row].tolist(), glossed, borrowed, word.frequency > COMMON_FREQUENCY)
        if row < len(rarity):
            best = [(row, 1), *(each for each in best if each[0] != row)]
        links[row], strengths[row] = zip(*(best + [(NO_LINK, 0)] * WIDTH)[:WIDTH])

    weights = np.where([bool(word.texts) for word in words], 8 * bits(words), 0)
    text = "\n\n".join("\n".join(" ".join(word.keys) for word in each) for each in languages.values())
    (ROOT / "data" / "word-vectors.bin").write_bytes(
        struct.pack("<II", len(words), WIDTH)
        + links.astype("<u2").tobytes()
        + np.round(255 * strengths).astype("u1").tobytes()
        + np.round(weights).astype("u1").tobytes()
        + text.encode("utf-16-le")
    )


if __name__ == "__main__":
    main()
