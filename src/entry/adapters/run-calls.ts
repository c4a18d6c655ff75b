import type { CallOptions, Tools } from '../../tools/client-tools.ts'

export function runCalls(tools: Tools, calls: { id: string; name: string; input: unknown }[], options?: CallOptions) {
  const ours = calls.filter(({ name }) => tools.has(name))
  return Promise.all(
    ours.map(async ({ id, name, input }) => ({ id, name, ...(await tools.call(name, input, options)) })),
  )
}

/** For a tool runner that tells the model of a failure only when the tool throws. */
export function textOrThrow({ text, isError }: { text: string; isError: boolean }): string {
  if (isError) throw new Error(text)
  return text
}
