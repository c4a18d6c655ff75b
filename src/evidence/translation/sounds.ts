// A name's sound is spelled in a few letters: the consonants b c d g h j k l m n p s t, and the vowels a e i o u. `c`
// is "ch", and `@` is the weak vowel of "sir" and 어. Korean and Japanese have one sound for l and r.

const INITIALS = 'g,k,n,d,t,l,m,b,p,s,s,,j,j,c,k,t,p,h'.split(',')
/** 으 only carries a consonant: 스미스 is "smis". */
const VOWELS = 'a,e,ia,ie,@,e,i@,ie,o,ua,ue,ue,io,u,u@,ue,ui,iu,,i,i'.split(',')
const FINALS = ',k,k,k,n,n,n,t,l,k,m,l,l,l,p,l,m,p,p,t,t,n,t,t,k,t,p,t'.split(',')
/** From ァ to ヴ. */
const KATAKANA =
  `a a i i u u e e o o ka ga ki gi k g ke ge ko go sa ja si ji s j se je so jo ta da ci ji - c j te de t d
  na ni nu ne no ha ba pa hi bi pi p b p he be pe ho bo po ma mi m me mo a ia u iu o io la li l le lo ua ua i e o n b`.split(
    /\s+/,
  )
export const SYLLABLES_PER_INITIAL = 588

const SPELLING_RULES: [RegExp, string][] = [
  [/^kn/, 'n'],
  [/^wr/, 'r'],
  [/(?<=[aeiou])gh(?![aeiou])|(?<=[aeiou])[hw](?![aeiouy])|(?<=m)b$|(?<=[wrgkb])h/g, ''],
  [/(?<=[aeiouy][^aeiouy]{0,3}[cg])e$/, 'E'],
  [/(?<=[aeiouy].{0,2}[^aeiouy])e(?=s?$)/, ''],
  [/t?ch(?![rl])/g, 'C'],
  [/s?[st]i(?=on)|sc?h/g, 'si'],
  [/c(?=[eiyE])|th(?!e)/g, 's'],
  [/d?g(?=[eyE])|z/g, 'j'],
  [/ch|ck|c|q/g, 'k'],
  [/ph|f/g, 'p'],
  [/th/g, 'd'],
  [/ng(?![aeiour])/g, 'n'],
  [/[eiu]r+(?![aeiouyr])|eo/g, '@'],
  [/r+(?![aeiouyr])|E/g, ''],
  [/ee|ea|e?y$|ie$|y/g, 'i'],
  [/oo|w/g, 'u'],
  [/r/g, 'l'],
  [/v/g, 'b'],
  [/x/g, 'ks'],
]

function soundOfSyllable(code: number): string {
  if (code < 0xac00) return (KATAKANA[code - 0x30a1] ?? '').replace('-', '')
  const index = code - 0xac00
  return `${INITIALS[Math.floor(index / SYLLABLES_PER_INITIAL)]}${VOWELS[Math.floor(index / 28) % 21]}${FINALS[index % 28]}`
}

/** How a folded word in Latin letters, Hangul or katakana sounds, roughly. Empty for any other. */
export function soundOf(word: string): string {
  let sound = ''
  if (/^[a-z]+$/.test(word)) {
    sound = SPELLING_RULES.reduce((text, [spelling, said]) => text.replace(spelling, said), word).toLowerCase()
  } else if (/^[가-힣ァ-ヴー]+$/.test(word)) {
    for (let at = 0; at < word.length; at++) sound += soundOfSyllable(word.charCodeAt(at))
  }
  return sound.replace(/(.)\1+/g, '$1')
}

const VOWEL = 0
/** Consonants of one group are often written for each other. */
const GROUPS = ['aeiou@', 'bp', 'dt', 'gk', 'sjc', 'l', 'm', 'n', 'h']
const GROUP_OF = Uint8Array.from({ length: 128 }, (_, code) =>
  GROUPS.findIndex((group) => group.includes(String.fromCharCode(code))),
)
const COST = { vowel: 0.3, weakVowel: 0.12, alike: 0.35, consonant: 1.2 }
const WEAK_VOWEL = 0x40
const VOWEL_WORTH = 0.5

const groupAt = (sound: string, at: number) => GROUP_OF[sound.charCodeAt(at)]
const costToDrop = (sound: string, at: number) => (groupAt(sound, at) === VOWEL ? COST.vowel : COST.consonant)

function costToChange(a: number, b: number): number {
  if (a === b) return 0
  if (GROUP_OF[a] !== GROUP_OF[b]) return COST.consonant
  if (GROUP_OF[a] !== VOWEL) return COST.alike
  return a === WEAK_VOWEL || b === WEAK_VOWEL ? COST.weakVowel : COST.vowel
}

/** The sounds that each Latin letter may stand for at the start of a word. */
const FIRST_SOUNDS = 'a b ks d a p gj h a j kn l m n a p k l s ts a b al kj a j'.split(' ')

/** A quick test before `soundOf`. False if a word with this first letter, by its code, cannot start as the sound does. */
export function mayStartAlike(sound: string, letter: number): boolean {
  // A syllable that starts with ㅇ starts with its vowel.
  const first =
    letter >= 0xac00
      ? INITIALS[Math.floor((letter - 0xac00) / SYLLABLES_PER_INITIAL)] || 'a'
      : FIRST_SOUNDS[(letter | 0x20) - 0x61]
  return first === undefined || groupAt(first, 0) === groupAt(sound, 0) || groupAt(first, 1) === groupAt(sound, 0)
}

/** How alike two results of `soundOf` are, from 0 to 1, by a weighted edit distance. Below `least` it may give 0. */
export function soundLikeness(a: string, b: string, least = 0): number {
  if (!a || !b || groupAt(a, 0) !== groupAt(b, 0) || Math.abs(a.length - b.length) > 3) return 0
  const costs = [0]
  for (let j = 0; j < b.length; j++) costs.push((costs[j] as number) + costToDrop(b, j))
  let worth = 0
  for (let i = 0; i < a.length; i++) worth += groupAt(a, i) === VOWEL ? VOWEL_WORTH : 1
  // Two short sounds agree by chance, so they need to be closer.
  const likenessAt = (cost: number) => Math.max(0, 1 - (cost + COST.vowel) / worth)
  for (let i = 0; i < a.length; i++) {
    const drop = costToDrop(a, i)
    let diagonal = costs[0] as number
    costs[0] = diagonal + drop
    let lowest = costs[0]
    for (let j = 0; j < b.length; j++) {
      const above = costs[j + 1] as number
      const changed = diagonal + costToChange(a.charCodeAt(i), b.charCodeAt(j))
      costs[j + 1] = Math.min(changed, above + drop, (costs[j] as number) + costToDrop(b, j))
      lowest = Math.min(lowest, costs[j + 1] as number)
      diagonal = above
    }
    if (likenessAt(lowest) < least) return 0
  }
  return likenessAt(costs[b.length] as number)
}

/** What a word needs in order to reach some likeness to a sound. */
export interface SoundOutline {
  /** The group of the first letter. */
  first: number | undefined
  /** The number of consonants, and for each group, a bit for each place among them that it has. */
  length: number
  places: number[]
  /** Scratch space for `mayReach`: one entry, and one more for each consonant that may be wrong. */
  reached: Int32Array
}

const MAX_CONSONANTS = 16
const INITIAL_GROUPS = INITIALS.map((initial) => groupAt(initial || 'a', 0))
const FINAL_GROUPS = FINALS.map((final) => groupAt(final || 'a', 0))

export function outlineOf(sound: string, least: number): SoundOutline {
  const all = [...sound].map((_, at) => groupAt(sound, at)).filter((group) => group !== VOWEL)
  const worth = all.length + VOWEL_WORTH * (sound.length - all.length)
  const spare = Math.floor(((1 - least) * worth - COST.vowel) / COST.consonant + 1e-9)
  const consonants = all.slice(0, MAX_CONSONANTS)
  return {
    first: groupAt(sound, 0),
    length: consonants.length,
    places: GROUPS.map((_, group) => consonants.reduce<number>((bits, own, at) => bits | (+(own === group) << at), 0)),
    reached: new Int32Array(Math.min(spare, consonants.length) + 1),
  }
}

/** The group of a Hangul syllable's first sound. */
export const firstGroupOf = (syllable: number) =>
  INITIAL_GROUPS[Math.floor((syllable - 0xac00) / SYLLABLES_PER_INITIAL)]

/**
 * A quick test before `soundLikeness`: whether a run of Hangul starts with a sound's consonants, but for the spare
 * ones. It is the bitap algorithm: bit n of `reached[errors]` says that n consonants are matched with so many errors.
 */
export function mayReach({ places, length, reached }: SoundOutline, text: string, start: number, end: number): boolean {
  const spare = reached.length - 1
  if (spare < 0) return false
  for (let errors = 0; errors <= spare; errors++) reached[errors] = (2 << errors) - 1
  let last = VOWEL
  for (let at = 2 * start; at < 2 * end && !((reached[spare] as number) >> length); at++) {
    const index = text.charCodeAt(at >> 1) - 0xac00
    const group =
      (at & 1 ? FINAL_GROUPS[index % 28] : INITIAL_GROUPS[Math.floor(index / SYLLABLES_PER_INITIAL)]) ?? VOWEL
    if (group === VOWEL) continue
    let fewer = 0
    for (let errors = 0; errors <= spare; errors++) {
      const before = reached[errors] as number
      // A doubled consonant may be one sound.
      const after = ((before & (places[group] as number)) << 1) | (group === last ? before : 0) | fewer
      reached[errors] = after
      fewer = before | (before << 1) | (after << 1)
    }
    if (reached[spare] === 0) return false
    last = group
  }
  return (reached[spare] as number) >> length !== 0
}
