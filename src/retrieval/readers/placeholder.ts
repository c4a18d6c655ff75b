const PLACEHOLDER =
  /^\(?(anonymous|untitled|unknown|unspecified|about:blank|제목 없음|(PowerPoint )?(Presentation|프레젠테이션))?\)?$/i

/** Whether it is what a program writes where the author gave no title or name. */
export const isPlaceholder = (text: string) => PLACEHOLDER.test(text)
