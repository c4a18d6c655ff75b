import { expect, test } from 'vitest'
import { selectSources } from './select-sources.ts'
import { SourceRegistry } from './source-registry.ts'

function shown(candidate, maxTokens = 500) {
  const candidates = [{ url: 'https://harbour.test/', title: 'Harbour dues - Port of Varnholm', ...candidate }]
  const [source] = selectSources(candidates, {
    query: 'harbour dues',
    question: '',
    maxTokens,
    registry: new SourceRegistry(),
  })
  return source.passages.map(({ text }) => text)
}

test('a heading that only repeats the title is left out, and any other stays', () => {
  expect(shown({ snippet: '', text: '# Harbour dues\n\nShips pay by length.' })).toEqual(['Ships pay by length.'])
  expect(shown({ snippet: 'Prices.', text: '# Harbour dues' })).toEqual(['Prices.'])
  expect(shown({ snippet: '', text: '# Summer\n\nShips pay by length.' }).join()).toContain('Summer')
})

test('a snippet is dropped when a passage contains all of it', () => {
  const text = 'The harbour dues were raised in May, and a trawler now pays 40 crowns for each night at the quay.'
  expect(shown({ snippet: 'The harbour dues were raised …', text })).toEqual([text])
  expect(shown({ snippet: 'Updated daily.', text })).toEqual(['Updated daily.', text])
})

test('a snippet that must be cut never ends inside a word or a number', () => {
  const words = Array.from({ length: 120 }, (_, at) => `${1_234_567 * (at + 1)}`)
  for (let maxTokens = 60; maxTokens < 90; maxTokens++) {
    const [cut] = shown({ snippet: words.join(' '), text: 'x' }, maxTokens)
    expect(words).toContain(cut.split(' ').at(-1))
  }
})
