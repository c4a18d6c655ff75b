import { expect, test } from 'vitest'
import { soak } from './soak.ts'

const longTimeout = { timeout: 600_000 }

test.each(['redis', 'sqlite'])('a short soak on %s finds nothing', longTimeout, async (store) => {
  const { findings, counts, ledgers } = await soak({ seed: 1, requests: 1200, store })
  expect(findings).toEqual({})
  for (const kind of [
    'chat',
    'messages',
    'responses',
    'gemini',
    'search',
    'fetch',
    'mcp',
    'compat',
    'file',
    'documents',
  ])
    expect(counts).toHaveProperty([`${kind} answers`])
  expect(counts.reloads).toBeGreaterThan(1)
  for (const share of [
    counts.errors,
    counts['Korean answers with citations'],
    counts['clients that left'],
    ledgers.searches.delivered,
  ])
    expect(share).toBeGreaterThan(10)
})

test('the soak finds the faults that are planted in a gateway', longTimeout, async () => {
  const { findings } = await soak({
    seed: 1,
    requests: 300,
    store: 'sqlite',
    preloads: ['planted-faults.mjs'],
    settleTries: 4,
  })
  expect(Object.keys(findings)).toEqual(
    expect.arrayContaining([
      "another caller's data",
      'a malformed reply',
      'a part that passes for the whole',
      'no reply',
      'a budget that does not add up',
      'a cap that was passed',
      'a file that is misread',
      'a Korean claim that is cited wrongly',
      'a document that is lost, old or half written',
      'an index that stays behind its folder',
      'a reload that went wrong',
      'a removed folder that is still searched',
      'processes that stay',
      'memory that stays',
      'sockets that stay open',
      'a crash or a warning',
      'an internal error',
      'a prompt or a key in the log',
    ]),
  )
})
