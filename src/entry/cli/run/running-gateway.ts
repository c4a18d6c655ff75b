import * as z from 'zod'
import { createHttpClient } from '../../../runtime/http-client.ts'
import type { Connection } from './agents.ts'

/** A closed port answers at once, so this timeout only applies to a busy gateway or a program that never replies. */
const PROBE_MS = 15_000
const MAX_REPLY_BYTES = 4 * 1024 * 1024

const Spec = z.object({ info: z.object({ title: z.literal('Doornote') }) })
const Model = z.object({ id: z.string() })
const Status = z.object({
  models: z.array(z.object({ name: z.string() })),
  engines: z.array(z.object({ type: z.string() })),
})

export interface Requirements {
  key: string
  /** By default the gateway's first. */
  model: string | undefined
  /** The only types of engine that queries may go to, where the user has listed them. */
  engines: readonly string[] | undefined
}

export async function runningGateway(url: string, { key, ...needs }: Requirements): Promise<Connection | undefined> {
  const http = createHttpClient({})
  const withKey = { authorization: `Bearer ${key}` }
  async function get<Reply>(schema: z.ZodType<Reply>, path: string, headers?: Record<string, string>) {
    const signal = AbortSignal.timeout(PROBE_MS)
    const reply = await http.request({ url: url + path, headers, signal, timeoutMs: PROBE_MS })
    return schema.parse(JSON.parse(await reply.text(MAX_REPLY_BYTES)))
  }

  try {
    // The port is LiteLLM's usual one too, and no other program should be handed the key.
    await get(Spec, '/openapi.json')
    const { models, engines } = await get(Status, '/v1/status', withKey)
    const model = needs.model ?? models[0]?.name
    if (model === undefined || engines.some(({ type }) => needs.engines?.includes(type) === false)) return undefined
    await get(Model, `/v1/models/${encodeURIComponent(model.replace(/:online$/, ''))}`, withKey)
    return { url, key, model }
  } catch {
    return undefined
  } finally {
    await http.close()
  }
}
