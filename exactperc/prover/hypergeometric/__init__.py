"""Sums of binomials, factorials and powers, by Gosper's and Zeilberger's algorithms."""
