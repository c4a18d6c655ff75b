import { resolve } from 'node:path'
import { expect, test } from 'vitest'
import { chatModel } from '../kit/chat-model.ts'
import { startNode } from '../kit/cli.ts'
import { AWS_ENV, converseModel, novaCitation, novaSearch } from '../kit/converse-model.ts'
import { runGateway } from '../kit/gateway.ts'
import { researches } from '../kit/scripts.ts'
import { searchEngine } from '../kit/web.ts'

const example = (name) => resolve(import.meta.dirname, '../../examples/placements', name)

async function run(name) {
  const grounds = () => ({
    blocks: [...novaSearch('tides'), { text: 'At 06:42.' }, novaCitation('https://tides.test/')],
  })
  // The loop reads result pages, so the one result is on loopback.
  const engine = await searchEngine(() => [
    { url: `${engine.url}/tides`, title: 'Tides', content: 'High tide is at 06:42.' },
  ])
  const [vllm, bedrock] = await Promise.all([chatModel(researches()), converseModel(grounds)])
  const env = { SEARXNG_URL: engine.url, VLLM_BASE_URL: `${vllm.url}/v1` }
  const gateway = await runGateway(example('doornote.yaml'), {
    env: { ...env, ...AWS_ENV, AWS_ENDPOINT_URL_BEDROCK_RUNTIME: bedrock.url },
  })
  const { code, stdout, stderr } = await startNode([example(name)], { env: { ...env, GATEWAY_URL: gateway.url } }).ended
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' })
  return { stdout, engine, vllm, gateway }
}

test('the client example searches with no gateway', async () => {
  const { stdout, vllm, gateway } = await run('client.mjs')
  expect(stdout).toBe('High tide is at 06:42 [1].\n')
  expect(vllm.seen[1].results).toEqual([expect.stringContaining('06:42')])
  expect(gateway.logs).toEqual([])
})

test('the gateway example prints a quote from the source', async () => {
  const { stdout, engine } = await run('gateway.mjs')
  expect(stdout).toContain(`\n${engine.url}/tides: High tide is at 06:42.\n`)
})

test("the provider example prints Nova's citation, and no engine is asked", async () => {
  const { stdout, engine } = await run('provider.mjs')
  expect([stdout, engine.queries]).toEqual(['At 06:42.\nhttps://tides.test/\n', []])
})
