/** A number, an amount of money, a measure, or a part of a date, as a text states it. */
export interface Value {
  /** `number`, `percent`, `money`, `year`, `month`, `day`, `weekday`, `time`, `version`, or a dimension such as `length`. */
  kind: string
  /** As written, with its scale: 23 million is 23,000,000. A time is in minutes after midnight. */
  amount: number
  /** The place of its last significant digit: 100,000 for 9.4 million. 0 where rounding makes no sense. */
  step: number
  /** A currency or a unit of measure. For a time, `24h` if the half of the day is known. */
  unit?: string
  hedge?: 'about' | 'over' | 'under'
  /** Written in words, such as "three", or with a word for its scale. */
  spelling?: 'words' | 'scaled'
  /** Offsets in the text that was read. */
  start: number
  end: number
}
