import { describe, expect, test } from 'vitest'
import { MAX_HELD_INPUT } from '../../src/models/formats/messages/serve/block-stream.ts'
import { startGateway } from '../kit/gateway.ts'

const chat = (content, more = {}) => ({ model: 'm', messages: [{ role: 'user', content }], ...more })

describe('a long call to a client tool that is not JSON', () => {
  const broken = `{"text":"${'a'.repeat(MAX_HELD_INPUT)}`
  const call = (text) => ({ name: 'write', arguments: text })
  const asked = { ...chat('Write.'), max_tokens: 100, tools: [{ name: 'write', input_schema: { type: 'object' } }] }
  const start = (step) => startGateway({ model: () => step })

  test.each([
    ['is cut', [call(broken)]],
    ['has text after its end', [call(`${broken}"} and more`)]],
    ['is followed by a good one', [call(broken), call('{}')]],
  ])('and %s fails a Messages stream before its block stops', async (_, calls) => {
    const { anthropic, send } = await start({ calls })
    await expect(anthropic.messages.stream(asked).finalMessage()).rejects.toThrow('not valid JSON')
    const { text } = await send('/v1/messages', { ...asked, stream: true })
    expect(text).not.toMatch(/content_block_stop|message_delta|message_stop/)
    const whole = await anthropic.messages.create(asked)
    expect(whole.content[0].input).toEqual({ invalid_json: calls[0].arguments })
  })

  test('ends with max_tokens where the output limit cut it', async () => {
    const { anthropic } = await start({ calls: [call(broken)], stop: 'length' })
    expect((await anthropic.messages.stream(asked).finalMessage()).stop_reason).toBe('max_tokens')
  })
})
