package timesheet;

import java.util.List;

/** Breaks lie inside the shift, and do not overlap. */
public record Shift(int id, int employee, Period period, List<Period> breaks) {}
