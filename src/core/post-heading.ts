/** What a thread says of one of its posts. */
export interface PostDetails {
  role: 'Question' | 'Answer' | 'Comment' | 'Post'
  author?: string | undefined
  date?: string | undefined
  score?: string | undefined
  isAccepted?: boolean
  /** Of an issue or a pull request, on its first post. */
  state?: string | undefined
}

/** Headings inside a post are of this level or lower, so that none can pass for another post's. */
export const LEVEL_INSIDE_POST = 4

/** @example '## Answer by mina · 2024-03-05 · score 12 · accepted' */
export function postHeading({ role, author, date, score, isAccepted, state }: PostDetails): string {
  const parts = [
    author ? `${role} by ${author}` : role,
    date,
    score && `score ${score}`,
    isAccepted && 'accepted',
    state && `state: ${state}`,
  ]
  return `${role === 'Comment' ? '###' : '##'} ${parts.filter(Boolean).join(' · ')}`
}

export const isPostHeading = (line: string): boolean =>
  /^#{2,3} (?:Question|Answer|Comment|Post)(?: by | · |$)/.test(line)
