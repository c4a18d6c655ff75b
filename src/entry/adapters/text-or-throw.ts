/** For a tool runner that tells the model of a failure only when the tool throws. */
export function textOrThrow({ text, isError }: { text: string; isError: boolean }): string {
  if (isError) throw new Error(text)
  return text
}
