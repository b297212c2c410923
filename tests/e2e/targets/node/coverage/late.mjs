export const shout = (text) => (text.length > 2 ? text.toUpperCase() : text);
