package category

// Exceptions exposes the table to the external test, which imports the checks.
var Exceptions = exceptions
