package timesheet;

import java.util.ArrayList;
import java.util.List;

/** Auditors need every entry, so none is ever changed or removed. */
public final class Timesheet {
    private final List<Shift> entries = new ArrayList<>();
    private int lastId;

    public Shift record(int employee, Period period, Period... breaks) {
        return append(new Shift(++lastId, employee, period, List.of(breaks)));
    }

    /** A correction is a new entry with the same id. It may name someone else, if the wrong badge was used. */
    public Shift correct(Shift wrong, int employee, Period period, Period... breaks) {
        return append(new Shift(wrong.id(), employee, period, List.of(breaks)));
    }

    /** Oldest first. */
    public List<Shift> entries() {
        return List.copyOf(entries);
    }

    public List<Shift> entriesOf(int employee) {
        return entries.stream().filter(shift -> shift.employee() == employee).toList();
    }

    private Shift append(Shift shift) {
        entries.add(shift);
        return shift;
    }
}
