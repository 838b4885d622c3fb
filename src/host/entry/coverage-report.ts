import { answerOnce } from '../coverage/answer-once';
import { writeReports } from '../coverage/reports';

void answerOnce(writeReports);
