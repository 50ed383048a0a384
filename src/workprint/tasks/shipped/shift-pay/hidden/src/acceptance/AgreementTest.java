import static org.junit.jupiter.api.Assertions.assertEquals;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import payroll.WeeklyPay;
import staff.Depot;
import staff.Employee;
import timesheet.Period;
import timesheet.Timesheet;

class AgreementTest {
    private final Timesheet timesheet = new Timesheet();

    private static Period in2026(String start, String end) {
        return Period.parse("2026-" + start, "2026-" + end);
    }

    private String pay(int number, String rate, String firstDay) {
        var employee = new Employee(number, new Depot("CHI", ZoneId.of("America/Chicago")), new BigDecimal(rate));
        return new WeeklyPay(timesheet).forWeek(employee, LocalDate.parse("2026-" + firstDay)).toPlainString();
    }

    @Test
    void otherPeopleAndOtherWeeksAreLeftOut() {
        timesheet.record(8, in2026("02-03T08:00", "02-03T16:00"));
        timesheet.record(7, in2026("02-01T16:00", "02-02T00:00"));
        timesheet.record(7, in2026("02-09T00:00", "02-09T08:00"));
        assertEquals("0.00", pay(7, "20", "02-02"));
    }

    @Test
    void payIsRoundedOnce() {
        for (String day : new String[] {"02-02", "02-03", "02-04"}) {
            timesheet.record(7, in2026(day + "T08:00", day + "T08:10"));
        }
        assertEquals("9.13", pay(7, "18.25", "02-02"));
    }

    @Test
    void aShiftOverTheTurnOfTheWeekIsSplit() {
        timesheet.record(7, in2026("02-08T22:00", "02-09T06:00"));
        assertEquals("40.00 120.00", pay(7, "20", "02-02") + " " + pay(7, "20", "02-09"));
    }

    @Test
    void aBreakCountsInTheWeekThatItWasTaken() {
        timesheet.record(7, in2026("02-08T22:00", "02-09T06:00"), in2026("02-08T23:45", "02-09T00:30"));
        assertEquals("35.00 110.00", pay(7, "20", "02-02") + " " + pay(7, "20", "02-09"));
    }

    @Test
    void nightsWhenTheClocksChangeArePaidAsWorked() {
        timesheet.record(7, in2026("03-07T22:00", "03-08T06:00"));
        timesheet.record(7, in2026("10-31T22:00", "11-01T06:00"));
        assertEquals("140.00 180.00", pay(7, "20", "03-02") + " " + pay(7, "20", "10-26"));
    }

    @Test
    void theLastCorrectionStands() {
        var shift = timesheet.record(7, in2026("02-03T08:00", "02-03T20:00"));
        timesheet.correct(shift, 7, in2026("02-03T08:00", "02-03T15:00"));
        timesheet.correct(shift, 7, in2026("02-03T08:00", "02-03T16:00"));
        assertEquals("160.00", pay(7, "20", "02-02"));
    }

    @Test
    void aShiftOnTheWrongBadgeIsPaidOnce() {
        var shift = timesheet.record(7, in2026("02-03T08:00", "02-03T16:00"));
        timesheet.correct(shift, 8, shift.period());
        assertEquals("0.00 160.00", pay(7, "20", "02-02") + " " + pay(8, "20", "02-02"));
    }
}
