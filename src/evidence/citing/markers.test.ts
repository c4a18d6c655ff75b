import fc from 'fast-check'
import { expect, test } from 'vitest'
import { createCiter } from '../citer.ts'

const LOCK = 'The canal lock is closed until 14 March.'
const FERRY = 'The island ferry leaves twice a day in winter.'
const sources = [LOCK, FERRY].map((text, at) => ({
  number: at + 1,
  url: `https://${at}.example/`,
  title: 'Notices',
  passages: [{ text }],
}))
const marker = (...ids) => `\ue200cite${ids.map((id) => `\ue202${id}`).join('')}\ue201`

/** The answer with `‹sources›` for each citation. */
function shown(pieces) {
  let text = ''
  const citer = createCiter(sources, (event) => {
    const cited = event.citations?.map(({ source }) => source) ?? []
    text += (event.text ?? event.marker) + (cited.length > 0 ? `‹${cited}›` : '')
  })
  for (const piece of pieces) citer.write(piece)
  citer.end()
  return text
}

const CASES = [
  ['cites the source that backs the claim', `${LOCK} ${marker('turn0search0')}`, `${LOCK}‹1›`],
  ['cites no source that does not', `${LOCK}${marker('turn0search0', 'turn0news1')} Yes.`, `${LOCK}‹1› Yes.`],
  ['leaves the claim to be matched if its id is wrong', `${FERRY} ${marker('turn3view9')}`, `${FERRY}‹2›`],
  ['goes where nothing backs the claim', `Cats purr ${marker('turn0search0')}.`, 'Cats purr.'],
  ['may be cut off', `${LOCK} \ue200cite\ue202turn0sea`, `${LOCK}‹1›`],
  ['may be in brackets', `${FERRY}【turn0search1】`, `${FERRY}‹2›`],
  ['stays in code', `Remove \`${marker('turn0search0')}\``, `Remove \`${marker('turn0search0')}\``],
  ['is not any private-use character', 'An icon: \ue200 here', 'An icon: \ue200 here'],
]

test.each(CASES)('a marker with invented ids %s, wherever the stream is split', (_, answer, expected) => {
  const property = fc.property(fc.array(fc.nat(answer.length), { maxLength: 12 }), (points) => {
    const cuts = [0, ...points.sort((a, b) => a - b)]
    expect(shown(cuts.map((cut, at) => answer.slice(cut, cuts[at + 1])))).toBe(expected)
  })
  fc.assert(property, { seed: 41, numRuns: 100, examples: [[[]], [[...Array(answer.length).keys()]]] })
})
