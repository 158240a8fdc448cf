"""The proof kernel. docs/trust.md gives the meaning of its terms and why each rule is sound."""
