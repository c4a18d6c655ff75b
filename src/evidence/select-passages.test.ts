import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { estimateTokens } from './estimate-tokens.ts'
import { DEFAULT_MAX_TOKENS } from './passages/budget.ts'
import { MAX_CONTEXT_TOKENS } from './passages/context.ts'
import { FEATURES } from './passages/features.ts'
import { MAX_TERMS } from './passages/matches.ts'
import { MAX_QUERY_CHARACTERS } from './passages/query.ts'
import weights from './passages/weights.json' with { type: 'json' }
import { selectPassages } from './select-passages.ts'

const page = (text, title = '') => ({ title, text })
const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join('\n\n')
const filler = (count, from = 0) =>
  lines(count, (index) => `The garden report for week ${from + index} notes steady rain and a few weeds by the fence.`)
const buried = (text) => page(`${filler(40)}\n\n${text}\n\n${filler(40, 40)}`)
const read = (...call) =>
  selectPassages(...call)
    .map(({ text }) => text)
    .join('\n')

describe('finding the answer', () => {
  test('B37: the last section of a 200 KB page is selected', () => {
    const text = `${lines(250, (index) => `## Part ${index}\n\n${filler(10, index * 10)}`)}\n\n## Key rotation\n\nSigning keys are rotated every 90 days.`
    expect(text.length).toBeGreaterThan(200_000)
    expect(selectPassages('how often are signing keys rotated', [page(text)], { maxTokens: 2000 })[0].text).toContain(
      'every 90 days',
    )
  })

  test.each([
    ['who wrote Dune', 'Dune was written by Frank Herbert.'],
    ['한강의 길이는?', '한강은 길이가 494km에 이른다.'],
    ['한강의 길이는?', '한강은 길이가 494km에 이른다.'.normalize('NFD')],
    ['한강의 길이는?'.normalize('NFD'), '한강은 길이가 494km에 이른다.'],
    ['결승전은 누가 이겼나', '그날은 부산이 승리했다.'],
    ['임시정부', '임시 정부는 상하이에서 세워졌다.'],
    ['长江有多长', '长江全长约6300公里。'],
    ['富士山の高さは', '富士山の標高は3776メートルです。'],
    ['gpu zurich', 'The ＧＰＵ is kept in Zürich.'],
    ['Москва', 'МОСКВА стоит на реке.'],
    ['25000', 'The stadium seats 25,000.'],
  ])('%s finds %s', (query, answer) => {
    expect(read(query, [buried(answer)], { maxCharacters: 80 })).toContain(answer)
  })

  test('the question disambiguates the query, even at the end of a long message', () => {
    const sources = [
      buried(
        `The Kestrel laptop weighs 1.2 kg.\n\n${filler(9, 100)}\n\nThe Kestrel laptop has a warranty of three years.`,
      ),
    ]
    const question = `${'Some background first. '.repeat(MAX_QUERY_CHARACTERS)}What warranty does it have?`
    expect(read('Kestrel laptop', sources, { maxCharacters: 70, question })).toContain('three years')
    expect(read('Kestrel laptop', sources, { maxCharacters: 70, question: 'What does it weigh?' })).toContain('1.2 kg')
  })

  test('of too many terms, the rarest are kept', () => {
    const words = Array.from({ length: 2 * MAX_TERMS }, (_, index) => `w${index}`).join(' ')
    const sources = [page(`${lines(30, (index) => `${words} ${index}`)}\n\nThe axolotl is here.`)]
    expect(read(`${words} axolotl`, sources, { maxCharacters: 1500 })).toContain('axolotl')
  })

  test('a URL is not matched', () => {
    const links =
      'See [this page](https://example.com/heron/nesting/season) or https://example.com/heron-nesting-season now.'
    const sources = [buried(`${links}\n\n${filler(9, 100)}\n\nA heron lays in March.`)]
    expect(read('heron nesting season', sources, { maxCharacters: 120 })).toContain('March')
  })

  test('a sentence with a long URL keeps its link whole', () => {
    const sentence = `The heron, a [wading bird](https://example.com/${'a,b/'.repeat(150)}), lays in March.`
    expect(read('heron', [buried(sentence)], { maxTokens: 1000 })).toContain(sentence)
  })

  test.each([' ', '-'])('one very long line of words joined by %j gives the part that matches', (gap) => {
    const noise = `lorem${gap}ipsum${gap}`.repeat(5000)
    expect(read('axolotl', [page(`${noise}axolotl${gap}${noise}`)], { maxCharacters: 100 })).toContain('axolotl')
  })

  test.each([300, 301, 302, 303])('a URL of %i emoji is not cut through one', (count) => {
    for (let maxCharacters = 20; maxCharacters < 500; maxCharacters += 37) {
      const passages = selectPassages('map', [page(`[map](${'😀'.repeat(count)})`)], { maxCharacters })
      expect(passages.map(({ text }) => text.isWellFormed())).toContain(true)
      expect(passages.filter(({ text }) => !text.isWellFormed())).toEqual([])
    }
  })

  test('a line with no break at all still gives a passage', () => {
    expect(read('anything', [page('x'.repeat(100_000))], { maxCharacters: 100 })).toMatch(/^x{50,100}$/)
  })

  test.each(['zeppelin', ''])('where %j matches nothing, the top of each source is given', (query) => {
    const passages = selectPassages(query, [page(filler(50)), page(''), page(filler(50, 50))], { maxCharacters: 400 })
    expect(passages.map(({ source, start }) => [source, start])).toEqual([
      [0, 0],
      [2, 0],
    ])
  })

  test('snippets that all fit come back whole, the best first', () => {
    const snippets = ['Rain is due. Take a coat.', 'The ferry leaves at nine. It takes an hour.']
    expect(
      selectPassages(
        'ferry times',
        snippets.map((text) => page(text)),
      ).map(({ text }) => text),
    ).toEqual(snippets.toReversed())
  })

  test('the weights were trained on the features that are computed', () => {
    expect((weights.length - FEATURES) % (FEATURES + 2)).toBe(0)
  })
})

describe('context', () => {
  const rows = Array.from({ length: 60 }, (_, index) => `| Town${index} | ${1000 + index} |`).join('\n')

  test('a table row brings its header', () => {
    const [best] = selectPassages('Town41', [page(`## Towns\n\n| Town | People |\n| --- | --- |\n${rows}`)], {
      maxCharacters: 70,
    })
    expect(best).toMatchObject({ text: expect.stringContaining('| Town41 | 1041 |'), context: '| Town | People |' })
  })

  test('a line brings its heading, and the same line under another heading is not a duplicate', () => {
    const text = `## Basic plan\n\n- Has a fast disk\n- Has mail\n- Support: none\n\n## Team plan\n\n- Has a slow disk\n- Has chat\n- Support: none`
    expect(read('support', [page(text)]).match(/Support: none/g)).toHaveLength(2)
    const [best] = selectPassages(
      'support',
      [buried(`## [Team plan](https://example.com/team)\n\n${filler(5, 100)}\n\n- Support: none`)],
      { maxCharacters: 70 },
    )
    expect(best).toMatchObject({ text: '- Support: none', context: 'Team plan' })
  })

  test('a very long header is cut', () => {
    const [best] = selectPassages('Town41', [page(`| ${'Wide '.repeat(500)}| People |\n| --- | --- |\n${rows}`)], {
      maxTokens: 150,
    })
    expect(best.context).toMatch(/^\| Wide/)
    expect(estimateTokens(best.context)).toBeLessThanOrEqual(MAX_CONTEXT_TOKENS)
  })
})

describe('repeats', () => {
  const fact = 'The old tower is about 330 metres tall and was finished in 1889 for the great fair in Paris.'
  const both = (other) => selectPassages('tower', [page(fact), page(other)]).length

  test.each([
    fact,
    fact.toUpperCase(),
    fact.replace('about', 'roughly'),
    fact.replace('Paris.', '[Paris](https://example.com/paris).[3]'),
  ])('this is left out: %s', (other) => {
    expect(both(other)).toBe(1)
    expect(selectPassages('tower', [page(other)], { seen: [`Read on. ${fact} That is all.`] })).toEqual([])
  })

  test.each([fact.replace('330', '324'), fact.replace('Paris', 'Lyon'), fact.replace('was', 'was not')])(
    'this says something else: %s',
    (other) => {
      expect(both(other)).toBe(2)
    },
  )

  test('no part of one huge sentence that was seen is given again', () => {
    const numbers = Array.from({ length: 100_000 }, (_, number) => number).join(' ')
    expect(read('tower', [page(`${numbers}\n\n${fact}`)], { seen: [numbers] })).toBe(fact)
  })

  test('a second round gives new passages, and repeats nothing', () => {
    const sources = [page(filler(60))]
    const seen = selectPassages('garden rain', sources, { maxTokens: 200 }).map(({ text }) => text)
    const weeks = (text) => text.match(/week \d+/g)
    const next = weeks(read('garden rain', sources, { maxTokens: 200, seen }))
    expect(next.length).toBeGreaterThan(4)
    expect(next.filter((week) => weeks(seen.join()).includes(week))).toEqual([])
  })
})

describe('the budget', () => {
  test('with none given, the default holds', () => {
    const tokens = estimateTokens(read('garden', [page(filler(500))]))
    expect(tokens).toBeLessThanOrEqual(DEFAULT_MAX_TOKENS + 10)
    expect(tokens).toBeGreaterThan(DEFAULT_MAX_TOKENS * 0.9)
  })

  test('a limit that is not a number is refused, and a zero limit gives nothing', () => {
    expect(() => selectPassages('a', [], { maxTokens: Number.NaN })).toThrow('maxTokens must be a number')
    expect(selectPassages('rain', [page(filler(2))], { maxTokens: -5 })).toEqual([])
  })

  const parts = [
    'heron',
    'Nest',
    '한강은',
    '東京',
    '12',
    '😀',
    ' ',
    ' ',
    '. ',
    '\n',
    '\n\n',
    '\n## ',
    '\n- ',
    '\n| ',
    ' | ',
    '\n|---|\n',
    '\n```\n',
    '[a](https://e.com/x)',
    '\u2003',
    'x'.repeat(300),
    '😀'.repeat(150),
  ]
  const text = fc.array(fc.constantFrom(...parts), { maxLength: 80, size: 'max' }).map((chosen) => chosen.join(''))
  const limit = fc.option(fc.nat(600), { nil: undefined })

  test('passages are verbatim, apart, whole characters, and within both limits with their contexts', () => {
    fc.assert(
      fc.property(
        fc.constantFrom('heron nest', '한강', 'none'),
        fc.array(text, { maxLength: 3 }),
        limit,
        limit,
        (query, texts, maxCharacters, maxTokens) => {
          const passages = selectPassages(
            query,
            texts.map((each) => page(each)),
            { maxCharacters, maxTokens },
          )
          for (const passage of passages) {
            const { source, start, end } = passage
            expect(passage.text).toBe(texts[source].slice(start, end))
            expect(passage.text.trim() !== '' && passage.text.isWellFormed()).toBe(true)
            expect(
              passages.filter((other) => other.source === source && other.start < end && other.end > start),
            ).toHaveLength(1)
          }
          const shown = passages.map(({ text, context }) => (context ? `${context}\n${text}` : text))
          expect(shown.join('').length).toBeLessThanOrEqual(maxCharacters ?? Number.POSITIVE_INFINITY)
          expect(shown.reduce((sum, each) => sum + estimateTokens(each), 0)).toBeLessThanOrEqual(
            maxTokens ?? Number.POSITIVE_INFINITY,
          )
        },
      ),
      { seed: 6, numRuns: 600 },
    )
  })
})
