import { serve } from '../kept/serve';
import { startChecker } from '../typecheck/checker';

serve(startChecker);
