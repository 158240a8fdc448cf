"""Finding polynomial certificates: elimination, products of facts and linear programming."""
