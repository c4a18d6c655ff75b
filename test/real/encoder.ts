import { startLlama } from './llama.ts'
import { realEncoder } from './programs.ts'

/** Serves a multilingual encoder with llama.cpp. Gives `{ settings, stop }`, where `settings` is its entry under `models`. */
export async function startEncoder() {
  const model = realEncoder()
  if (!model) throw new Error('The encoder could not be downloaded.')
  const { url, stop } = await startLlama(model, 512, ['--embeddings'])
  return { settings: { model: `openai/${model.name}`, base_url: `${url}/v1`, api_key: 'none', retries: 0 }, stop }
}
