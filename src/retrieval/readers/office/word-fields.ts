/** By a field's instruction. The stored result of this one is the number of one page, which is wrong for the others. */
export const PAGE_FIELD = /^\s*PAGE\b/

/** A check box or a drop-down list, whose state is not stored as text. */
export const CHOICE_FIELD = /^\s*FORM(CHECKBOX|DROPDOWN)/

/** A field is an instruction, and then the result that the page shows. */
export interface OpenField {
  instruction: string
  inResult: boolean
}

/** Whether text inside these fields is left out. */
export const hidesText = (fields: OpenField[]) =>
  fields.some(({ inResult, instruction }) => !inResult || PAGE_FIELD.test(instruction))
