import fc from 'fast-check'
import { expect, test } from 'vitest'
import { readShared, sharedTest } from '../../../test/kit/shared.ts'
import { parseRobots, robotsAllow } from './robots-rules.ts'

const allows = (robots, path) => robotsAllow(parseRobots(robots, 'mybot'), new URL(`https://site.example${path}`))

sharedTest('every sample case passes', () => {
  const cases = JSON.parse(readShared('samples/robots-cases.json'))
  expect(cases.length).toBeGreaterThan(30)
  expect(cases.filter(({ robots, path, allowed }) => allows(robots, path) !== allowed)).toEqual([])
})

test.each([
  ['\uFEFFuser-agent : MyBot/2.0 # us\r\nDISALLOW:/a', '/a', false],
  ['User-agent: mybot-news\nDisallow: /', '/a', true],
  ['User-agent: *\nDisallow: /\nUser-agent: mybot\nAllow: /b', '/a', true],
  ['User-agent: mybot\nDisallow: /a\nUser-agent: x\nDisallow: /b\nUser-agent: mybot\nDisallow: /c', '/c', false],
  ['User-agent: mybot\nDisallow: /a\nUser-agent: x\nDisallow: /b', '/b', true],
  ['User-agent: *\nDisallow: /비공개', '/%eb%b9%84공개/1', false],
  ['User-agent: *\nDisallow: /a$b', '/a$b', false],
  ['User-agent: *\nDisallow: /\nAllow: /$', '/', true],
  ['User-agent: *\n# Disallow: /', '/a', true],
])('%j on %s allows: %s', (robots, path, allowed) => {
  expect(allows(robots, path)).toBe(allowed)
})

const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 5 })
const paths = textOf('a', 'b', '/', '=').map((rest) => `/${rest}`)
const rules = fc.array(
  fc.record({ allow: fc.boolean(), body: textOf('a', 'b', '/', '*'), end: fc.constantFrom('', '$') }),
)
const linesOf = (list) => list.map(({ allow, body, end }) => `${allow ? 'Allow' : 'Disallow'}: /${body}${end}`)
const seeded = { seed: 9309, numRuns: 1000 }

test('the longest matching rule wins, as regular expressions decide it', () => {
  const property = fc.property(rules, paths, (list, path) => {
    const matching = list.filter(({ body, end }) => new RegExp(`^/${body.replaceAll('*', '.*')}${end}`).test(path))
    const longest = Math.max(...matching.map(({ body, end }) => (body + end).length))
    const winners = matching.filter(({ body, end }) => (body + end).length === longest)
    const expected = winners.length === 0 || winners.some(({ allow }) => allow)
    expect(allows(['User-agent: *', ...linesOf(list)].join('\n'), path)).toBe(expected)
  })
  fc.assert(property, seeded)
})

test('order, line ends, comments, other groups and escapes change nothing', () => {
  const property = fc.property(rules, paths, fc.constantFrom('\n', '\r', '\r\n'), (list, path, lineEnd) => {
    const lines = linesOf(list)
    const noisy = lines.toReversed().flatMap((line) => [`\t${line.replace(/b/g, '%62')} # why`, '', 'Sitemap: /s'])
    const file = ['User-agent: other', 'Disallow: /', 'User-agent: MYBOT', ...noisy].join(lineEnd)
    expect(allows(file, path.replace(/a/g, '%61'))).toBe(allows(['User-agent: *', ...lines].join('\n'), path))
  })
  fc.assert(property, seeded)
})

test('any text is a file, and a path is barred by a rule that spells it', () => {
  const junk = fc.string({ unit: 'binary' })
  const property = fc.property(junk, fc.string({ unit: 'grapheme' }), (text, name) => {
    const { pathname } = new URL(`https://site.example/x${encodeURIComponent(name)}`)
    expect(allows(`${text}\nUser-agent: mybot\nDisallow: ${pathname.replaceAll('*', '%2a')}$`, pathname)).toBe(false)
  })
  fc.assert(property, seeded)
})
