"""Guards: checks that every task gets, which hold until some work breaks them. The handbook states each."""
