package staff;

import java.time.ZoneId;

public record Depot(String code, ZoneId zone) {}
