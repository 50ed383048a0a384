package timesheet;

/** Reads a time clock's nightly file. Each line is a badge number, a start and an end, and then each break's. */
public final class ClockFile {
    private ClockFile() {}

    public static void load(String text, Timesheet timesheet) {
        for (String line : text.strip().lines().toList()) {
            String[] fields = line.split(",");
            Period[] breaks = new Period[(fields.length - 3) / 2];
            for (int i = 0; i < breaks.length; i++) {
                breaks[i] = Period.parse(fields[3 + 2 * i], fields[4 + 2 * i]);
            }
            timesheet.record(Integer.parseInt(fields[0]), Period.parse(fields[1], fields[2]), breaks);
        }
    }
}
