import { expect, test, vi } from 'vitest'
import { startGateway } from '../kit/gateway.ts'
import { answers } from '../kit/scripts.ts'
import { sendJson, serve } from '../kit/serve.ts'

const { loaded, noting } = vi.hoisted(() => {
  const loaded = []
  const noting = (name) => (original) => {
    loaded.push(name)
    return original()
  }
  return { loaded, noting }
})
vi.mock('@smithy/eventstream-codec', noting('codec'))
vi.mock('@smithy/signature-v4', noting('signer'))
vi.mock('@aws-sdk/credential-provider-node', noting('chain'))

test("AWS's packages load only when a call needs them", async () => {
  const reply = { output: { message: { content: [{ text: 'Done.' }] } }, stopReason: 'end_turn' }
  const bedrock = {
    model: 'bedrock/amazon.nova-micro-v1:0',
    base_url: (await serve((_, response) => sendJson(response, reply))).url,
  }
  const models = {
    keyed: { ...bedrock, api_key: 'made-up-key' },
    signed: { ...bedrock, aws: { access_key_id: 'MADEUP', secret_access_key: 'made-up' } },
  }
  const { openai } = await startGateway({ model: answers('Done.'), config: { models } })
  const loadedAfter = async (model) => {
    await openai.chat.completions.create({ model, messages: [{ role: 'user', content: 'Hi' }] })
    return [...loaded]
  }
  expect(await loadedAfter('m')).toEqual([])
  expect(await loadedAfter('keyed')).toEqual(['codec'])
  expect(await loadedAfter('signed')).toEqual(['codec', 'signer'])
})
