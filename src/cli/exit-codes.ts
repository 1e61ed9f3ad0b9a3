export const EXIT_DIFFERENCES = 1;
export const EXIT_ERROR = 2;
