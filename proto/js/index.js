// The Orrery client, for browsers and Node.
export const PROTOCOL = 1;
