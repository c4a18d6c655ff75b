import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { createCiter, MAX_GAP_LENGTH } from './citer.ts'
import { MAX_CLAIM_LENGTH } from './citing/claims.ts'
import { MAX_ADJACENT, MAX_LABEL_LENGTH } from './citing/markers.ts'

const source = (number, url, title, ...texts) => ({
  number,
  url,
  title,
  retrievedAt: '2027-01-01T00:00:00Z',
  passages: texts.map((text) => ({ text })),
})

const SEOUL = 'Seoul has a population of 9.4 million residents.'
const BUSAN = 'Busan operates the largest container port in the country.'
const JEJU = '제주도의 한라산은 높이가 1,947미터로 남한에서 가장 높은 산이다.'
const sources = [
  source(1, 'https://a.example/seoul', 'Seoul facts', `The city lies on the Han river. ${SEOUL}`),
  source(2, 'https://b.example/wiki/Busan_(city)', 'Busan guide', BUSAN, 'Its beaches draw summer crowds.'),
  source(3, 'https://c.example/wiki/제주', '제주 안내', JEJU),
]

/** The events of these writes, with neighbouring text events joined. */
function eventsOf(pieces, given = sources) {
  const events = []
  const citer = createCiter(given, (event) => {
    const last = events.at(-1)
    if (event.type === 'text') expect(event.text.isWellFormed()).toBe(true)
    if (event.type === 'text' && last?.type === 'text') last.text += event.text
    else events.push(event)
  })
  for (const piece of pieces) citer.write(piece)
  citer.end()
  return events
}

/** The answer with `‹marker→sources›` for each cite event. It must be the same when written unit by unit. */
function shown(answer) {
  const events = eventsOf([answer])
  expect(eventsOf(answer.split(''))).toEqual(events)
  const show = ({ marker, citations }) => `‹${marker}${citations.length ? '→' : ''}${citations.map((c) => c.source)}›`
  return events.map((event) => (event.type === 'text' ? event.text : show(event))).join('')
}

const citationsOf = (answer, given = sources) => eventsOf([answer], given).flatMap((event) => event.citations ?? [])

function sentAfter(text) {
  let sent = ''
  createCiter(sources, (event) => {
    sent += event.text ?? event.marker
  }).write(text)
  return sent
}

describe('markers', () => {
  test.each([
    ['[1]', 'number', [1]],
    ['[1][3]', 'number', [1, 3]],
    ['[1] [3]', 'number', [1, 3]],
    ['[1], [3]', 'number', [1, 3]],
    ['[1, 3]', 'number', [1, 3]],
    ['[1,1]', 'number', [1]],
    ['[1, 5]', 'number', [1]],
    ['[1-3]', 'number', [1, 2, 3]],
    ['【1】', 'number', [1]],
    ['【2†L4-L9】', 'number', [2]],
    ['［１］', 'number', [1]],
    ['[^1]', 'number', [1]],
    ['[[1]]', 'number', [1]],
    ['([1])', 'number', [1]],
    ['[Source 1]', 'number', [1]],
    ['[sources: 1 and 2]', 'number', [1, 2]],
    ['(Source 2)', 'number', [2]],
    ['[출처 1]', 'number', [1]],
    ['(출처: [1], [2])', 'number', [1, 2]],
    ['https://a.example/seoul', 'url', [1]],
    ['http://www.A.example/seoul/#people', 'url', [1]],
    ['(https://a.example/seoul)', 'url', [1]],
    ['(Source: https://a.example/seoul)', 'url', [1]],
    ['<https://a.example/seoul>', 'url', [1]],
    ['[https://a.example/seoul]', 'url', [1]],
    ['(https://b.example/wiki/Busan_(city))', 'url', [2]],
    ['https://c.example/wiki/%EC%A0%9C%EC%A3%BC', 'url', [3]],
    ['[1](https://a.example/seoul)', 'link', [1]],
    ['[[1]](https://a.example/seoul)', 'link', [1]],
    ['[A guide. Part 2](https://b.example/wiki/Busan_(city) "Busan")', 'link', [2]],
    ['([a.example](https://a.example/seoul?utm_source=x))', 'link', [1]],
  ])('%s is cited before or after the full stop', (marker, markerKind, numbers) => {
    expect(shown(`It is so ${marker}. Yes.`)).toBe(`It is so‹ ${marker}→${numbers}›.‹› Yes.‹›`)
    expect(shown(`It is so. ${marker} Yes.`)).toBe(`It is so.‹ ${marker}→${numbers}› Yes.‹›`)
    expect(eventsOf([`그렇다.${marker}`])[1]).toMatchObject({ marker, markerKind })
  })

  test.each([
    '[9]',
    '[0, 1]',
    '[1, 100]',
    '[2024]',
    '(1)',
    'https://other.example/seoul',
    'https://a.example/seoul-tower',
    'https://a.example/seoul.html',
    'https://a.example/seoul?page=2',
    'https://a.example/seoul/역사',
    'https://c.example/wiki/제주공항',
    'https://archive.example/2020/https://a.example/seoul',
    '[1](https://other.example/)',
    '![map](https://a.example/seoul)',
    '<a href="https://a.example/seoul">it</a>',
  ])('%s stays plain text', (text) => {
    expect(shown(`It is so ${text}`)).toBe(`It is so ${text}‹›`)
  })

  test('a number with no source stays beside one that has', () => {
    expect(shown('So [1][9]. So [9][2].')).toBe('So‹ [1]→1›[9].‹› So [9]‹[2]→2›.‹›')
  })

  test('a particle or punctuation is no part of a URL', () => {
    expect(shown('https://a.example/seoul에서, https://c.example/wiki/제주를 보세요')).toBe(
      '‹https://a.example/seoul→1›에서,‹ https://c.example/wiki/제주→3›를 보세요‹›',
    )
  })

  test('a marker may stick to a word', () => {
    expect(shown('Seoul[1] and its port[2]. 높다[3].')).toBe('Seoul‹[1]→1› and its port‹[2]→2›.‹› 높다‹[3]→3›.‹›')
    expect(shown('Higher returns [1], 5 m[2], macOS[3]')).toBe('Higher returns‹ [1]→1›, 5 m‹[2]→2›, macOS‹[3]→3›')
    expect(shown('It has 9.4 million residents[1] and more')).toBe('It has 9.4 million residents‹[1]→1› and more‹›')
  })
})

describe('citations', () => {
  test('a citation quotes the sentence that fits', () => {
    expect(citationsOf('About 9.4 million residents live in Seoul [1].')).toEqual([
      { source: 1, url: 'https://a.example/seoul', title: 'Seoul facts', quote: SEOUL, match: 'found' },
    ])
  })

  test('a number moves to a source that clearly fits better, and a URL does not', () => {
    expect(citationsOf('Busan operates the largest container port [1].')).toMatchObject([{ source: 2, quote: BUSAN }])
    expect(citationsOf('Busan operates the largest container port (https://a.example/seoul).')).toMatchObject([
      { source: 1, quote: '', match: 'none' },
    ])
  })

  test('a number is kept when its source says the same as another', () => {
    const twins = [sources[0], source(2, 'https://d.example', 'Copy', 'Seoul: 9.4 million residents.')]
    expect(citationsOf(`${SEOUL} [2]`, twins)).toMatchObject([{ source: 2 }])
  })

  test('a Korean answer keeps its English source, even beside a Korean one that shares its words', () => {
    expect(citationsOf('한라산은 남한에서 가장 높은 산이다 [1].')).toMatchObject([
      { source: 1, quote: '', match: 'none' },
    ])
  })

  test('a claim with another number is a conflict if it is marked, and is not cited if it is not', () => {
    const wrong = SEOUL.replace('9.4', '12.6')
    expect(citationsOf(`${wrong} [1]`)).toMatchObject([{ source: 1, quote: SEOUL, match: 'conflict' }])
    expect(citationsOf(wrong)).toEqual([])
  })

  test('a quote never joins two passages', () => {
    const [{ quote }] = citationsOf('Busan has the largest container port and beaches that draw summer crowds [2].')
    expect(sources[1].passages.map(({ text }) => text)).toContain(quote)
  })

  test('a sentence with no marker is cited only on a sure match', () => {
    expect(shown(`${SEOUL} I like it. "${JEJU}"  \r\n- **${BUSAN}**`)).toBe(
      `${SEOUL}‹→1› I like it.‹› "${JEJU}"‹→3›  \r\n- **${BUSAN}**‹→2›`,
    )
  })

  test('the tail of a marked sentence, a heading, a table row and a question get no citation', () => {
    expect(shown(`Yes [1], and ${BUSAN}`)).toBe(`Yes‹ [1]→1›, and ${BUSAN}‹›`)
    expect(shown(`## 1. ${SEOUL}\n| ${BUSAN.slice(0, -1)} |\n| a [1] |`)).toBe(
      `## 1. ${SEOUL}‹›\n| ${BUSAN.slice(0, -1)} |‹›\n| a‹ [1]→1› |‹›`,
    )
    expect(citationsOf(SEOUL.replace('.', ',').replace(/\.$/, '?'))).toEqual([])
  })

  test('abbreviations, decimals and list numbers end no sentence', () => {
    expect(shown('2024. 3. 5. 그는 "간다."라고 했다.끝')).toBe('2024. 3. 5. 그는 "간다."라고 했다.‹›끝‹›')
    expect(shown('1. Dr. Kim paid 3.5 dollars, e.g. in cash. 好。是。')).toBe(
      '1. Dr. Kim paid 3.5 dollars, e.g. in cash.‹› 好。‹›是。‹›',
    )
  })

  test('a list of references keeps its numbers, and each line is cited once', () => {
    expect(shown('Sources:\n[1] Seoul facts - https://a.example/seoul\n- [2] Busan. A guide\n')).toBe(
      'Sources:‹›\n[1] Seoul facts -‹ https://a.example/seoul→1›\n- [2] Busan.‹› A guide‹→2›\n',
    )
    expect(citationsOf('[1] [Seoul](https://a.example/seoul) at https://a.example/seoul [1]')).toHaveLength(1)
    expect(shown('[1]: https://a.example/seoul')).toBe('[1]: https://a.example/seoul‹›')
  })

  test('a number that is the subject of its sentence stays, and is cited at the end', () => {
    expect(shown('[3]에 따르면 그렇다. 끝.')).toBe('[3]에 따르면 그렇다.‹→3› 끝.‹›')
  })

  test('a marker after "Source:" cites the claim before', () => {
    expect(citationsOf('Some 9.4 million residents, they say. Source: [1]').at(-1)).toMatchObject({ quote: SEOUL })
  })

  test('a marker on a line of its own cites the claim above', () => {
    expect(citationsOf('Some 9.4 million residents, they say, if asked.\n[1]').at(-1)).toMatchObject({ quote: SEOUL })
  })
})

describe('what is not prose', () => {
  test.each([
    'Use `a [1]` or ``b ` [2]`` here',
    'Read array[1], my_list[2], grid[0][1], getRow()[1] and x[1]',
    'Then items[1] is second, and cells[2] = 4',
    'The second one is items[1].',
    'Sort the list [1, 2, 3], and the result is [3, 2, 1]',
    '정렬한 결과는 [1, 2, 3]이다',
    'Let v = [1, 2] in the interval [1, 3]',
    'So $a + [1]$ and \\(b [2]\\) and $$c [3]$$ hold',
    'It sent {"ids": [1], "url": "https://a.example/seoul"} back',
  ])('%s', (answer) => {
    expect(shown(answer)).toBe(`${answer}‹›`)
  })

  test.each([
    `{"answer": "${SEOUL} [1]", "ids": [1, 2], "quote": "a \\" [2]"}`,
    `[\n  {"url": "https://a.example/seoul"},\n  [1]\n]\n`,
    `\`\`\`js\nlet a = b [1]. // ${SEOUL}\n\n\`\` [2]\n\`\`\``,
    '~~~\n```\n[1] x [2]\n~~~',
    '\\[\nx [1]\n\\]',
  ])('%j makes no cite event', (answer) => {
    expect(shown(answer)).toBe(answer)
  })

  test('citing goes on after code, and after a dollar or tilde that opens nothing', () => {
    expect(shown('```\n[1]\n```\nSo [2]')).toBe('```\n[1]\n```\n‹›So‹ [2]→2›')
    expect(shown('It is $5 [1], ~$6 [2], $AAPL [3]')).toBe('It is $5‹ [1]→1›, ~$6‹ [2]→2›, $AAPL‹ [3]→3›')
    expect(shown('Price: $$\t\nSo [1]')).toContain('‹ [1]→1›')
    expect(shown('A stray ` here\nSo [1]')).toBe('A stray ` here‹›\nSo‹ [1]→1›')
  })
})

describe('streaming', () => {
  test('B19: a cut through a character or a marker changes nothing', () => {
    expect(shown('😀 서울의 인구는 약 940만 명이다.[1]')).toBe('😀 서울의 인구는 약 940만 명이다.‹[1]→1›')
  })

  test('only a possible marker is held back', () => {
    for (const text of ['Seoul is big.', '1', '- `a', '```', 'So (as', 'He said he', '{"a": [1']) {
      expect(sentAfter(text)).toBe(text)
    }
    for (const held of [' ', ' [', ' [1]', ' (', ' htt', ' https://a.exa', '\ud83d']) {
      expect(sentAfter(`So${held}`)).toBe('So')
    }
  })

  test('what is held back is bounded', () => {
    const heldOf = (text) => text.length - sentAfter(text).length
    expect(heldOf(`So${' '.repeat(5000)}`)).toBeLessThanOrEqual(MAX_GAP_LENGTH)
    expect(heldOf(`So [${'a'.repeat(MAX_LABEL_LENGTH + 1)}`)).toBe(0)
    expect(heldOf(`So https://${'a'.repeat(500)}`)).toBe(0)
    expect(heldOf(`So ${'[1]'.repeat(500)}`)).toBeLessThanOrEqual(3 * MAX_ADJACENT)
  })

  test('only the end of an endless sentence is matched', () => {
    const answer = `${SEOUL.slice(0, -1)} ${'and '.repeat(MAX_CLAIM_LENGTH / 4)}so on [1]`
    expect(citationsOf(answer)).toMatchObject([{ quote: '', match: 'none' }])
  })

  test('any text comes out whole, with the same events wherever it is cut', () => {
    const bits = fc.constantFrom(
      ...[
        SEOUL,
        BUSAN,
        JEJU,
        ...sources.map(({ url }) => url),
        ' '.repeat(MAX_GAP_LENGTH - 1),
        'long words '.repeat(5),
      ],
      ...'[1] [2] [9] [1,3] 【2】 [a]( ]( (source ``` ~~~ $$ \\( \\) \\[ \\] http Dr. 1. array items 에서 😀 **'.split(
        ' ',
      ),
      ...' \n\r\t.,!?。[]()<>{}"`$|#-=:1hA',
    )
    fc.assert(
      fc.property(
        fc.array(bits, { maxLength: 24, size: 'max' }),
        fc.array(fc.nat(9), { minLength: 1 }),
        (parts, sizes) => {
          const answer = parts.join('')
          const pieces = []
          for (let at = 0, i = 0; at < answer.length; i++) {
            const size = sizes[i % sizes.length] + (i % 2)
            pieces.push(answer.slice(at, at + size))
            at += size
          }
          const events = eventsOf([answer])
          expect(events.map((event) => event.text ?? event.marker).join('')).toBe(answer)
          expect(eventsOf(pieces)).toEqual(events)
        },
      ),
      { seed: 13, numRuns: 1500 },
    )
  }, 60_000)
})
