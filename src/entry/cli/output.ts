import { styleText } from 'node:util'
import { printable } from '../../retrieval/collections/printable.ts'

type Style = Parameters<typeof styleText>[0]

/** Removes terminal control characters from untrusted text. Line breaks and tabs stay. */
export const sanitize = (text: string) => text.replaceAll('\r', '').replace(/[^\n\t]+/g, printable)

const hasColour = (stream: NodeJS.WriteStream) => stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb'

/** Sanitized text on one line, styled if the stream supports it. */
export function styled(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  const line = printable(text.replace(/\s+/g, ' '))
  return hasColour(stream) ? styleText(style, line, { validateStream: false }) : line
}

/** Results go to stdout, and all else to stderr, so that a pipe gets only results. */
export function print(...lines: string[]): void {
  process.stdout.write(lines.map((line) => `${line}\n`).join(''))
}

export function note(line: string): void {
  process.stderr.write(`${styled('dim', line, process.stderr)}\n`)
}

export const warn = (line: string) => note(`Warning: ${line}`)

/** JSON.stringify escapes only C0 control characters, so the others are escaped here. */
export function printJson(value: unknown): void {
  const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
  print(JSON.stringify(value, null, 2).replace(/[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g, escaped))
}

/** A numbered title, with its URL and text indented below it. */
export function entry(number: number, { title, url }: { title: string; url: string }, text = ''): string[] {
  const label = `[${number}] `
  const below = [
    styled('cyan', url),
    ...sanitize(text)
      .split('\n')
      .filter((line) => line.trim()),
  ]
  return [label + styled('bold', title), ...below.map((line) => ' '.repeat(label.length) + line)]
}

export function printResults(entries: string[][]): void {
  if (entries.length === 0) note('Nothing matched. Try other words.')
  else print(entries.map((lines) => lines.join('\n')).join('\n\n'))
}
