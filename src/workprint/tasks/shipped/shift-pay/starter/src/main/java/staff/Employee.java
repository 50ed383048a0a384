package staff;

import java.math.BigDecimal;

public record Employee(int number, Depot depot, BigDecimal hourlyRate) {}
