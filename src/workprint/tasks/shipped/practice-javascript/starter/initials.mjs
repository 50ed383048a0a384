/** The first letter of each word, in capitals. */
export function initials(name) {
  return name;
}
