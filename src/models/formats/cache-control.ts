import type { Extras } from '../../core/message.ts'

/** Anthropic's `cache_control`, which LiteLLM's clients send in OpenAI's formats too. */
export function cacheControlIn(extras: Extras | undefined): unknown {
  return Object.values(extras ?? {}).find((fields) => fields?.cache_control)?.cache_control
}
